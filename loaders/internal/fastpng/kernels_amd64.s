#include "textflag.h"

// Each channel is a 16-bit lane.
//
// func unfilterPaethAVX(pixels, previous, filtered *byte, count, pixelSize int, alpha uint32)
TEXT ·unfilterPaethAVX(SB), NOSPLIT, $0-44
	MOVQ  pixels+0(FP), DI
	MOVQ  previous+8(FP), DX
	MOVQ  filtered+16(FP), SI
	MOVQ  count+24(FP), CX
	MOVQ  pixelSize+32(FP), BX
	MOVL  alpha+40(FP), AX
	VMOVD AX, X8
	VPXOR X0, X0, X0 // left
	VPXOR X2, X2, X2 // corner

loop:
	VMOVD     (DX), X1
	VPMOVZXBW X1, X1 // above
	VMOVD     (SI), X3
	VPMOVZXBW X3, X3 // the differences
	VPADDW    X2, X2, X4
	VPADDW    X2, X4, X4
	VPSUBW    X1, X4, X4
	VPSUBW    X0, X4, X4 // threshold
	VPMINSW   X1, X0, X5 // low
	VPMAXSW   X1, X0, X6 // high
	VPCMPGTW  X4, X6, X7
	VPBLENDVB X7, X2, X5, X2
	VPCMPGTW  X5, X4, X7
	VPBLENDVB X7, X2, X6, X0
	VPADDB    X3, X0, X0
	VMOVDQA   X1, X2
	VPACKUSWB X0, X0, X3
	VPOR      X8, X3, X3
	VMOVD     X3, (DI)
	ADDQ      $4, DI
	ADDQ      $4, DX
	ADDQ      BX, SI
	DECQ      CX
	JNZ       loop
	RET
