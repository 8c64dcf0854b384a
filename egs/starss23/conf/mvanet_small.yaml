# MVANet for two CPU cores: as deep, but narrower, with time pooled at once and fewer pictures.
extends: mvanet.yaml

simulation: {audio_scenes: 300, video_scenes: 20}

visual_features: {height: 64, width: 128, frame_step: 20}

model:
  widths: [24, 32, 48, 64]
  time_pools: [5, 1, 1, 1]
  frequency_pools: [2, 2, 2, 2]
  dim: 96
  heads: 4
  dropout: 0.05

pretrain:
  shares: [0.3, 0.7]
  steps: 4000
  batch_size: 16
  crop_seconds: 4
  learning_rate: 1.5e-3
  clip_norm: 5
  validate_every: 500

finetune:
  shares: [0.6, 0.4]
  steps: 600
  batch_size: 16
  crop_seconds: 4
  learning_rate: 4e-4
  schedule: {hold: 0.3}
  clip_norm: 5
  validate_every: 200
