# A ResNet-Conformer of the default size, on FOA with all eight swaps.
extends: ../local/corpus.yaml

output: {representation: sed_sce, coordinate_weight: 4}  # the coordinates are unit vectors here

finetune:
  network: rc
  data: [train_aug]  # add synthetic_aug for the challenge's synthetic set
  steps: 30000
  batch_size: 32
  crop_seconds: 10
  learning_rate: 1e-3
  augment: {cutout: 0.5, frequency_shift: 0.5}
