# Vo and Han's Model 2: both phases, but neither ACS nor random mix.
extends: einv2.yaml
finetune: {data: [train], augment: {random_mix: 0}, validate_every: 5}
