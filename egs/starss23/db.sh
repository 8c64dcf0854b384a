# shellcheck shell=bash disable=SC2034
# Data that is here already, by absolute path. The options of the same names override these.
corpus=  # the folder that holds foa_dev, metadata_dev and video_dev
events=  # sounds to simulate from, a sub-folder a class
rirs=  # measured rooms: SOFA files, WAV files with positions.csv, TAU-SRIR_DB or spargair
pictures=  # stills or clips of sources, a sub-folder a class
synthetic=  # a ready-made set, such as SpatialScaper's output
