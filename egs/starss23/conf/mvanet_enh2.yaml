# Hong et al., Table I: MVANet, ENH2.
extends: mvanet.yaml
pretrain: null
finetune: {steps: 60000, validate_every: 1000}
