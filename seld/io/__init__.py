"""Files: data directories, ark/scp, audio, video and atomic writes."""
