# Hong et al., Table I: "Wang", BASE.
extends: mvanet_base.yaml
finetune: {network: early_fusion}
