# Hong et al., Table I: MVANet, ENH1.
extends: mvanet_enh2.yaml
finetune: {data: [train_aug], steps: 30000}
