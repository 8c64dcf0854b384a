# Vo and Han's Model 1: one phase, and no augmentation.
extends: einv2.yaml
pretrain: null
finetune:
  data: [train, sim_audio]
  learning_rate: 1e-3
  augment: {cutout: 0, noise: 0, spec_augment: 0, frequency_shift: 0, random_mix: 0}
