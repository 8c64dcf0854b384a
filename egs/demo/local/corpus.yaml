# What every system of this recipe extends.
corpus:
  source: generated
  classes: [buzz, siren, hiss, rattle]
