# shellcheck shell=bash disable=SC2034
# Stage 0 generates the corpus, and stage 2 cuts its sounds and pictures from the training split.
corpus=
events=
