# A tiny MVANet on generated sounds.
extends: ../local/corpus.yaml

simulation:
  audio_scenes: 40
  video_scenes: 8
  scene: {seconds: 20, max_overlap: 2, event_seconds: [1, 4], rt60: [0.2, 0.4], video_height: 96}

audio_features: {mel_bands: 32}
visual_features: {height: 32, width: 64, frame_step: 20}

model:
  widths: [24, 32]
  time_pools: [5, 1]
  frequency_pools: [2, 4]
  blocks: 1
  dim: 48
  layers: 4
  heads: 2
  dropout: 0

pretrain:
  network: rc
  data: [train_aug, sim_audio_aug]
  steps: 1800
  batch_size: 16
  crop_seconds: 2
  learning_rate: 3e-3
  validate_every: 600

finetune:
  network: mvanet
  data: [train_aug, sim_video_aug]
  steps: 300
  batch_size: 16
  crop_seconds: 2
  learning_rate: 1e-3
  schedule: {hold: 0.3}
  validate_every: 100
