import pytest
import torch


@pytest.fixture(params=["numba", "torch", "triton"])
def backend(request):
    """Each back end, on a GPU if there is one. Without one, Triton runs in its interpreter."""
    if request.param == "triton":
        pytest.importorskip("triton")
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        yield request.param
