"""A scene whose frames fall into two groups, each in a world of its own."""

from dataclasses import replace

from toolkit import stage

from theodolite.scene.state import World

SECOND_CLOUD = 500  # points


def split_in_two(scene):
    """The last two frames and the sofa become group 1, which has no scale. Also gives the last frame's number."""

    def split(draft):
        state = draft.state
        frames = (*state.frames[:-2], *(replace(frame, group=1) for frame in state.frames[-2:]))
        world = World(1, draft.blobs.add_array(draft.blobs.array(state.cloud)[:SECOND_CLOUD]), state.ground)
        return replace(state, frames=frames, other_worlds=(world,)).with_instance(
            replace(state.find("sofa_1"), group=1)
        )

    return stage.change(scene.folder, split), len(stage.state_of(scene).frames) - 1
