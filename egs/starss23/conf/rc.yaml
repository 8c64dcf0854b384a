# Hong et al., Table I: AO-RC, ENH3. It is the model that the PT rows start from.
extends: mvanet.yaml
finetune: null
