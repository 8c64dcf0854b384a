# Hong et al., Table II: "Wang", ENH2 + PT.
extends: mvanet.yaml
finetune: {network: early_fusion}
