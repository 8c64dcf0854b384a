import os
import shutil
import subprocess

from tests.helpers import ROOT

# The demo, cut down to where starting its programs takes most of the time.
BRIEF = (
    "simulation.audio_scenes=4 simulation.video_scenes=2 simulation.scene.seconds=5 "
    "pretrain.steps=60 pretrain.validate_every=20 finetune.steps=20 finetune.validate_every=10 "
    "decode.threshold=0.15"
)


class Recipe:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def copy(cls, root, name):
        """In a tree that borrows the rest of the checkout."""
        results = shutil.ignore_patterns("data", "downloads", "dump", "exp", "RESULTS.md")
        shutil.copytree(ROOT / "egs", root / "egs", ignore=results)
        for shared in "tools", "utils":
            (root / shared).symlink_to(ROOT / shared)
        return cls(root / "egs" / name)

    def start(self, *options, cwd=None, prefix=(), **environment):
        return subprocess.Popen(
            [*prefix, self.folder / "run.sh", "--nj", "2", *map(str, options)],
            cwd=cwd or self.folder,
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"} | environment,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *options, fails=False, **keywords):
        return self.finish(self.start(*options, **keywords), fails)

    @staticmethod
    def finish(process, fails=False):
        said = process.communicate()[1]
        assert bool(process.returncode) == fails, said
        assert "Traceback" not in said, said
        return said

    def times(self, *patterns):
        return {path: path.stat().st_mtime_ns for p in patterns for path in self.folder.glob(p)}

    def predictions(self, name):
        paths = self.folder.glob(f"exp/{name}/decode_test/[!.]*.csv")
        return {path.name: path.read_text() for path in paths}
