from setuptools import find_packages, setup

# `seld recipe` needs these outside a checkout too.
SHARED = {"egs": ["*/*.sh", "*/conf/*", "*/local/*"], "utils": ["*.pl", "*.sh"], "conf": ["*.conf"]}

setup(
    packages=[*find_packages(include=["seld*"]), *(f"seld.share.{name}" for name in SHARED)],
    package_dir={f"seld.share.{name}": name for name in SHARED},
    package_data={f"seld.share.{name}": patterns for name, patterns in SHARED.items()},
    include_package_data=False,
)
