# The same on the tetrahedral microphones, with GCC-PHAT.
extends: foa_small.yaml
audio_features: {format: mic}
