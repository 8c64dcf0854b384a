# Our own system, from audio alone. docs/best.md gives each idea's gain.
extends: ../local/corpus.yaml

simulation:
  audio_scenes: 7200  # 40 hours; short scenes give more rooms
  rooms: [shoebox, tau, metu]
  scene: {seconds: 20, max_overlap: 2, density: 0.6, event_seconds: [1, 10]}

model:
  widths: [64, 96, 128, 192]
  time_pools: [5, 1, 1, 1]
  frequency_pools: [1, 2, 2, 2]
  dim: 256
  layers: 8
  heads: 8
  dropout: 0.1

output: {representation: polar, coordinate_weight: 1, distance_weight: 1}
decode: {overlap: true, swaps: true}

pretrain:
  network: steered
  data: [train_aug, sim_audio_aug]
  shares: [0.3, 0.7]
  steps: 60000
  batch_size: 64
  crop_seconds: 5
  optimiser: muon
  learning_rate: 1.5e-3
  schedule: {warmup: 0.05, hold: 0.45, end: 0.03}
  weight_decay: 0.05
  clip_norm: 1
  augment:
    superpose: 0.5
    colouring_db: 4
    frequency_shift: 0.5
    max_shift: 2
    cutout: 0.3
    spec_augment: 0.3
  validate_every: 2000
  keep: last  # F levels off early, but direction and distance gain while the rate falls
