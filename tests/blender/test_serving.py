"""What `pail --serve` makes of a client's mistakes."""
import subprocess

from studio import Studio


class Serving(Studio):
    def serve(self, requests, contents=b""):
        (self.folder / "scene.rib").write_text('Format 4 2 1 Display "a.tif" "file" "rgbz" WorldBegin WorldEnd')
        (self.folder / "pixels").write_bytes(contents)
        return subprocess.run(["pail", "scene.rib", "--serve", "exact" if requests else "still", "--output", "pixels"],
                              input=requests, cwd=self.folder, capture_output=True, timeout=30)

    def test_a_still_writes_only_the_shared_file(self):
        lines = self.serve(b"").stdout.decode().splitlines()
        self.assertEqual(lines, ["begin 0", "frame 4 2 r g b z", "final 0 0 4 2 1.0000", "end 0 whole"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["pixels", "scene.rib"])
        self.assertEqual((self.folder / "pixels").stat().st_size, 4 * 2 * 4 * 4)

    def test_leaves_a_file_alone(self):
        self.assertIn(b"needs an empty file", self.serve(b"", b"earlier").stderr)
        self.assertEqual((self.folder / "pixels").read_bytes(), b"earlier")

    def test_blank_lines_between_requests(self):
        done = self.serve(b"final 1\n \n \r\n\nfinal 0\r\n\n")
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_bad_requests(self):
        for request in (b"final\n", b"final -1\n", b"final 9\nshort", b"draft 1\n\0", b"final 99999999999\n"):
            done = self.serve(request)
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"request 1 is not", done.stderr)
