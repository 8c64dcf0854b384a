# MVANet for two CPU cores: as deep, but narrower, with time pooled at once and fewer pictures.
extends: mvanet.yaml

simulation:  # with no downloads, and no SoX
  audio_scenes: 300
  video_scenes: 20
  sounds: training
  rooms: [shoebox]
  scene: {pitch_semitones: 0, tempo: 0, resampling: 0.1}

visual_features: {height: 64, width: 128, frame_step: 20}

model:
  widths: [24, 32, 48, 64]
  time_pools: [5, 1, 1, 1]
  frequency_pools: [2, 2, 2, 2]
  dim: 96
  heads: 4
  dropout: 0.05

# A short training learns to detect late, and stays unsure: so the coordinates weigh a third as
# much, as in the authors' code, and the threshold is lower.
output: {coordinate_weight: 0.67}
decode: {threshold: 0.3}

pretrain:
  shares: [0.3, 0.7]
  steps: 6000
  batch_size: 16
  crop_seconds: 4
  learning_rate: 1.2e-3
  schedule: {warmup: 0.05, hold: 0.55}
  clip_norm: 5
  validate_every: 500

finetune:
  shares: [0.6, 0.4]
  steps: 600
  batch_size: 16
  crop_seconds: 4
  learning_rate: 3e-4
  schedule: {hold: 0.3}
  clip_norm: 5
  validate_every: 200
