from seld.representations.base import Representation
from seld.representations.multi_accdoa import MultiAccdoa
from seld.representations.polar import Polar
from seld.representations.sed_sce import SedSce
from seld.representations.settings import OutputSettings

REPRESENTATIONS: dict[str, type[Representation]] = {
    "sed_sce": SedSce,
    "multi_accdoa": MultiAccdoa,
    "polar": Polar,
}


def representation_for(settings: OutputSettings) -> Representation:
    return REPRESENTATIONS[settings.representation](settings)
