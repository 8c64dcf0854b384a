# Hong et al., Table I: "Wang", ENH2.
extends: mvanet_enh2.yaml
finetune: {network: early_fusion}
