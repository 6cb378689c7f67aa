// A dispatch has at most 65,535 workgroups per dimension, so a large one is split into rows of WORKGROUPS_PER_ROW.
// That is a constant because on Direct3D 12 num_workgroups is wrong in any function but the entry point.

struct Invocation {
    @builtin(workgroup_id) workgroup_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
}

const WORKGROUP_SIZE = 256u;
const WORKGROUPS_PER_ROW = 4096u; // must match shaders.SplitDispatch

fn get_global_index(invocation: Invocation) -> u32 {
    return (invocation.workgroup_id.y * WORKGROUPS_PER_ROW + invocation.workgroup_id.x) * WORKGROUP_SIZE + invocation.local_index;
}
