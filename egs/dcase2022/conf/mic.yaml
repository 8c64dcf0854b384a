# The same on the tetrahedral microphones, with GCC-PHAT.
extends: foa.yaml
audio_features: {format: mic}
