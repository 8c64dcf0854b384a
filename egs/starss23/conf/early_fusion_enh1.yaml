# Hong et al., Table I: "Wang", ENH1.
extends: mvanet_enh1.yaml
finetune: {network: early_fusion}
