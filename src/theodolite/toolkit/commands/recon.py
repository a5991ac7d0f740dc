"""`recon`: builds the scene from photos, video or an RGB-D capture."""

import os
from dataclasses import replace

from theodolite.capture.discover import read_capture, unpack, video_digest
from theodolite.capture.grids import Intrinsics
from theodolite.capture.model import Capture, Shot
from theodolite.errors import InputError
from theodolite.files import scratch_folder
from theodolite.perception.reconstruct import decoding, sensor
from theodolite.perception.reconstruct.assembly import assemble
from theodolite.perception.reconstruct.da3.presets import preset_named
from theodolite.perception.reconstruct.estimate import Estimate, Source
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.recon_reading import scene_reading
from theodolite.toolkit.session import Progress, Session
from theodolite.toolkit.wording import counted, listed

BACKENDS = ("auto", "sensor", "da3", "sfm")
_MEANS = {"sensor": "", "da3": " by Depth Anything 3", "sfm": " by structure from motion and stereo"}


def recon(
    session: Session,
    inputs: list[str],
    backend: str | None,
    preset: str | None,
    max_frames: int | None,
    intrinsics: Intrinsics | None,
) -> Reading:
    scene, old = session.scene, session.scene.state
    backend = asked_backend(backend, preset)
    if not inputs and old.frames and backend == "auto":
        return scene_reading(session, "The scene is already built")
    paths = [session.cwd / os.path.expanduser(path) for path in inputs]
    # Decoding a video is slow, so it is known again by its file.
    if (digest := video_digest(paths, intrinsics, max_frames)) and _holds(session, digest, backend, preset):
        return _same_input(session)
    scratch = session.held.enter_context(scratch_folder())
    capture = read_capture(paths, intrinsics, scratch=scratch, max_frames=max_frames, progress=session.progress)
    shots = unpack(capture, decoding.choose_shots(capture, max_frames))
    digest, has_depth = digest or decoding.digest(capture, shots), any(shot.depth for shot in shots)
    if backend == "sensor" and not has_depth:
        raise InputError(
            "no_depth", f"{inputs[0]} has no depth images.", "Give an RGB-D capture, or leave out --backend."
        )
    if _holds(session, digest, "sensor" if backend == "auto" and has_depth else backend, preset):
        return _same_input(session)

    chosen = "sensor" if has_depth and backend == "auto" else _available(session, backend, preset)
    if has_depth and chosen != "sensor":
        session.details.append("Only the colour was used: not the capture's depth, poses or intrinsics.")
        shots = [replace(s, depth=None, world_from_camera=None, camera=s.camera if intrinsics else None) for s in shots]
    session.progress(f"Reading {len(shots)} frames")
    frames, sources = decoding.decode(capture, shots, scene.blobs)
    estimate = _estimate(session, capture, shots, sources, chosen, preset)
    session.details += [*capture.notes, *estimate.notes, *assemble(scene, frames, sources, estimate, session.progress)]
    scene.state = replace(
        scene.state, input_digest=digest, made_by=method_name(chosen, preset), last_number=old.last_number
    )

    if len(shots) < len(capture.shots):
        session.details.append(f"Kept {len(shots)} of {len(capture.shots)} frames, evenly spread (see --max-frames).")
    if old.instances:
        gone = counted(len(old.instances), "instance")
        session.warnings.append(f"This input replaced another scene with {gone}. To get that back: theo undo")
    reading = scene_reading(session, f"Built the scene from {capture.layout}{_MEANS[chosen]}")
    reading.about |= {"layout": capture.layout, "pose_agreement": estimate.agreement}
    return reading


def asked_backend(backend: str | None, preset: str | None) -> str:
    if (backend := (backend or "auto").lower()) not in BACKENDS:
        raise InputError("unknown_backend", f"There is no back end {backend!r}.", f"Use {listed(BACKENDS, 'or')}.")
    if not preset:
        return backend
    preset_named(preset)
    if backend not in ("auto", "da3"):
        raise InputError("bad_arguments", "--preset chooses a Depth Anything 3 model.", "Use it with --backend da3.")
    return "da3"


def available_backend(backend: str, preset: str | None, progress: Progress = lambda _: None) -> tuple[str, str | None]:
    """What `auto` comes to for colour frames, and why if that is not the network."""
    if backend != "auto":
        return backend, None
    from theodolite.perception.reconstruct.da3.backend import unavailable

    cause = unavailable(preset or "default", progress)
    return "sfm" if cause else "da3", cause


def _available(session: Session, backend: str, preset: str | None) -> str:
    chosen, cause = available_backend(backend, preset, session.progress)
    if cause:
        session.details.append(f"Depth Anything 3, which needs fewer views and gives metres, was not used: {cause}")
    return chosen


def _estimate(
    session: Session, capture: Capture, shots: list[Shot], sources: list[Source], backend: str, preset: str | None
) -> Estimate:
    if backend == "sensor":
        return sensor.estimate(sources, capture, session.progress)
    from theodolite.perception.reconstruct import from_colour

    return from_colour.estimate(sources, shots, (preset or "default") if backend == "da3" else None, session.progress)


def method_name(backend: str, preset: str | None) -> str:
    return f"da3 {(preset or 'default').lower()}" if backend == "da3" else backend


def _holds(session: Session, digest: str, backend: str, preset: str | None) -> bool:
    """Whether the scene is whole and was made from this input in this way. `auto` takes any way that placed frames."""
    state = session.scene.state
    made_by = state.made_by or ("sensor" if state.cloud else "")
    if digest != state.input_digest or not (made_by if backend == "auto" else made_by == method_name(backend, preset)):
        return False
    blobs = [state.cloud, *(world.cloud for world in state.other_worlds)]
    blobs += [blob for frame in state.frames for blob in (frame.image, frame.thumbnail, frame.depth)]
    return session.scene.blobs.intact(filter(None, blobs))


def _same_input(session: Session) -> Reading:
    held = counted(len(session.scene.state.instances), "instance")
    return scene_reading(session, f"The scene already holds this input and {held}")
