# shellcheck shell=bash disable=SC2034
# Data that is here already, by absolute path. The options of the same names override these.
corpus=  # the folder that holds metadata_dev, and foa_dev or mic_dev
synthetic=  # the DCASE 2022 synthetic set, for systems that train on it
