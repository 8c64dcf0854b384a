# The DCASE 2024 audio-visual baseline: Hong et al., Table I, first row.
extends: baseline.yaml
finetune: {network: baseline_av, data: [train], validate_every: 20}
