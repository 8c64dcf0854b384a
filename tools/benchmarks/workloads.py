"""The sizes that both sides of a comparison work on."""

AUDIO_FILES, AUDIO_SECONDS = 20, 60
VIDEO_SECONDS = 20
BATCH, STEPS = 8, 3  # of 10 s crops
INFERRED_CROPS = 24
