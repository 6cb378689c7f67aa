package kernel

import "golang.org/x/sys/cpu"

func vectorSets() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := vectorSet("avx2", skinAVX2, streamAVX2, skinNormalsAVX2, streamNormalsAVX2, morphAVX2)
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []*Set{avx2}
	}
	return []*Set{vectorSet("avx512", skinAVX512, streamAVX512, skinNormalsAVX512, streamNormalsAVX512, morphAVX512), avx2}
}
