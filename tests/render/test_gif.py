import io

import numpy as np
from PIL import Image, ImageSequence

from brushfire.render.gif import GifWriter


def through_a_gif(frames, fps=20):
    file = io.BytesIO()
    writer = GifWriter(file, fps)
    for frame in frames:
        writer.add(frame)
    writer.finish()
    with Image.open(file) as gif:
        assert gif.info["loop"] == 0
        return [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]


def test_frames_of_up_to_255_colours_come_back_exactly():
    random = np.random.default_rng(1)
    for count in (1, 2, 3, 4, 16, 255):
        colours = random.integers(0, 256, (count, 3), np.uint8)
        colours[0], frames = 0, [colours[random.integers(0, count, (30, 41))]]
        for share in (0.01, 0, 1, 0.3):
            frames.append(frames[-1].copy())
            changed = random.random((30, 41)) < share
            frames[-1][changed] = colours[random.integers(0, count, changed.sum())]
        for frame, (shown, _) in zip(frames, through_a_gif(frames), strict=True):
            assert np.array_equal(shown, frame)


def test_a_frame_of_more_colours_comes_back_close():
    frame = np.zeros((64, 64, 3), np.uint8)
    frame[..., 0], frame[..., 1] = np.indices((64, 64)) * 4
    [(shown, _)] = through_a_gif([frame])
    assert np.abs(shown.astype(int) - frame).max() <= 24


def test_a_frame_of_another_size_is_scaled_and_the_last_is_held():
    shown = through_a_gif([np.zeros((4, 6, 3), np.uint8), np.full((2, 2, 3), 9, np.uint8)], fps=10)
    assert [duration for _, duration in shown] == [100, 1500]
    assert np.array_equal(shown[1][0], np.full((4, 6, 3), 9))
