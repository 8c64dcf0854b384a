# shellcheck shell=bash disable=SC2034
# Data that is here already, by absolute path. --corpus and --events override these.
corpus=  # the folder that holds foa_dev, metadata_dev and video_dev
events=  # sounds to simulate from, a sub-folder a class
