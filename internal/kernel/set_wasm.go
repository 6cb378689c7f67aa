package kernel

// Every browser with WebGPU has 128-bit SIMD, so there is nothing to detect. It has no non-temporal stores.
func vectorSets() []*Set {
	return []*Set{vectorSet("simd128", skinSIMD128, skinSIMD128, skinNormalsSIMD128, skinNormalsSIMD128, morphSIMD128)}
}

func storeFence() {}
