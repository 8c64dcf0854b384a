# The same for two CPU cores.
extends: foa.yaml

model:
  widths: [24, 32, 48, 64]
  time_pools: [5, 1, 1, 1]
  frequency_pools: [2, 2, 2, 2]
  blocks: 1
  dim: 128
  layers: 4
  heads: 4
  dropout: 0.05

decode: {threshold: 0.3}

finetune:
  steps: 1500
  batch_size: 16
  crop_seconds: 4
  learning_rate: 2e-3
  clip_norm: 5
  validate_every: 500
