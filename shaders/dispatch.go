package shaders

// SplitDispatch arranges workgroupCount workgroups in the rows that get_global_index in procgen/invocation.wgsl expects.
// The last row may extend past workgroupCount.
func SplitDispatch(workgroupCount int) (width, height int) {
	const maxWorkgroupsPerDimension, workgroupsPerRow = 65535, 4096
	if workgroupCount <= maxWorkgroupsPerDimension {
		return workgroupCount, 1
	}
	return workgroupsPerRow, (workgroupCount + workgroupsPerRow - 1) / workgroupsPerRow
}
