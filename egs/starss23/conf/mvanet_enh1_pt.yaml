# Hong et al., Table II: MVANet, ENH1 + PT.
extends: mvanet.yaml
finetune: {data: [train_aug]}
