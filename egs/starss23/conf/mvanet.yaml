# MVANet as published (Hong et al., Table II, ENH2 + PT). docs/configuration.md has every key.
extends: ../local/corpus.yaml

simulation:
  audio_scenes: 2400  # of 60 s: 40 hours
  video_scenes: 360  # 6 hours

visual_features: {height: 224, width: 224, frame_step: 1}

model:
  widths: [24, 48, 96, 192]
  time_pools: [1, 1, 1, 1]
  frequency_pools: [1, 4, 4, 2]
  dim: 256
  layers: 8
  heads: 8
  dropout: 0.1

output: {representation: sed_sce, coordinate_weight: 2}

pretrain:
  network: rc
  data: [train_aug, sim_audio_aug]  # ENH3
  steps: 80000
  batch_size: 32
  crop_seconds: 10
  learning_rate: 1e-3
  validate_every: 1000

finetune:
  network: mvanet
  data: [train_aug, sim_video_aug]  # ENH2
  steps: 13000
  batch_size: 32
  crop_seconds: 10
  learning_rate: 5e-4
  validate_every: 500
