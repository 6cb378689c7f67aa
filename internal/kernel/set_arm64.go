package kernel

// Go requires NEON of every arm64 processor, so there is nothing to detect.
func vectorSets() []*Set {
	return []*Set{vectorSet("neon", skinNEON, streamNEON, skinNormalsNEON, streamNormalsNEON, morphNEON)}
}
