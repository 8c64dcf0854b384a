from seld.representations.base import Representation
from seld.representations.sed_sce import SedSce
from seld.representations.settings import OutputSettings

REPRESENTATIONS = {"sed_sce": SedSce}


def representation_for(settings: OutputSettings, classes: int) -> Representation:
    return REPRESENTATIONS[settings.representation](settings, classes)
