# The DCASE 2024 audio baseline.
extends: ../local/corpus.yaml

simulation: {audio_scenes: 1200}  # as many as in the DCASE 2024 synthetic set

model:
  widths: [64, 64, 64]
  time_pools: [5, 1, 1]
  frequency_pools: [4, 4, 2]
  dim: 128
  layers: 2  # of the GRU, of self-attention and of the video decoder
  heads: 8
  feed_forward_expansion: 16  # in the video decoder
  dropout: 0.05

output: {representation: multi_accdoa}

finetune:
  network: baseline
  data: [train, sim_audio]
  epochs: 250
  batch_size: 128
  crop_seconds: 5
  learning_rate: 1e-3
  schedule: {warmup: 0, hold: 1}
  validate_every: 130  # about an epoch
