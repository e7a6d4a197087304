import pytest

from neuraltag.benchmark.config import BenchmarkConfig
from neuraltag.config.faults import all_keys
from neuraltag.config.schema import Config
from scripts.config_reference import PAGE, markdown, updated


def test_the_page_is_up_to_date():
    page = PAGE.read_text("utf-8")
    assert page == updated(page), "Run scripts/config_reference.py"


@pytest.mark.parametrize("schema", [Config, BenchmarkConfig])
def test_every_key_has_help_and_is_on_the_page(schema):
    page = updated(PAGE.read_text("utf-8"))
    for key in all_keys(schema):
        if key.name != "type":
            text = key.section.model_fields[key.name].description
            assert text, f"{key.path} has no docstring"
            assert f"| {markdown(text)} |" in page
