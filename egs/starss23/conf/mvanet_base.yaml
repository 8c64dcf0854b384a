# Hong et al., Table I: MVANet, BASE.
extends: mvanet_enh2.yaml
finetune: {data: [train], steps: 13000, validate_every: 250}
