# Vo and Han's proposed model. Sizes and rates are not public: docs/papers.md lists the guesses.
extends: ../local/corpus.yaml

simulation: {audio_scenes: 1200}  # as many as in the DCASE 2024 synthetic set

model:
  widths: [64, 128, 256, 512]
  time_pools: [1, 5, 1, 1]
  frequency_pools: [1, 4, 4, 2]
  blocks: 1
  dim: 512
  layers: 2  # in each branch
  heads: 8
  dropout: 0.1

output: {representation: multi_accdoa}

pretrain:
  network: einv2
  data: [sim_audio]
  epochs: 120
  batch_size: 512
  micro_batch_size: 32
  crop_seconds: 5
  learning_rate: 1e-3
  schedule: {warmup: 0.05, hold: 0.95, halve_after: 5}
  augment: {cutout: 0.5, noise: 0.5, spec_augment: 0.5, frequency_shift: 0.5}
  validate_every: 30  # about an epoch
  patience: 20

finetune:
  network: einv2
  data: [train_aug]
  epochs: 120
  batch_size: 512
  micro_batch_size: 32
  crop_seconds: 5
  learning_rate: 3e-4
  schedule: {warmup: 0.05, hold: 0.95, halve_after: 5}
  augment: {cutout: 0.5, noise: 0.5, spec_augment: 0.5, frequency_shift: 0.5, random_mix: 0.5}
  validate_every: 30
  patience: 20
