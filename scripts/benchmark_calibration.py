"""The calibration error of some models, without their temperature and with it. Prints Markdown."""

import argparse

from reporting import print_table

import neuraltag
from neuraltag.analysis.reliability import Reliability


def measure(model: str, test: list[neuraltag.Sentence]) -> list[str]:
    name, _, folder = model.rpartition("=")
    tagger = neuraltag.load(folder, precision="float32")
    temperature = tagger.manifest.temperature
    before, after = Reliability(), Reliability()
    for indices, decoded in tagger.decode(test):
        verdicts = decoded.verdicts([test[index].tags for index in indices], tagger.tagset.unknown)
        before.add(decoded.at(1).confidences(), *verdicts)
        after.add(decoded.confidences(), *verdicts)
    return [name or folder, f"{temperature:.2f}", f"{before.error:.3f}", f"{after.error:.3f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", help="an annotated file")
    parser.add_argument("models", nargs="+", metavar="[NAME=]FOLDER")
    arguments = parser.parse_args()
    test = neuraltag.read(arguments.test)
    rows = (measure(model, test) for model in arguments.models)
    print_table(["Model", "Temperature", "Error before", "Error after"], rows)
