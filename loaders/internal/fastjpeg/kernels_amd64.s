// These compute exactly what the portable functions in output.go do.

#include "textflag.h"

DATA factors<>+0(SB)/4, $1.414213562
DATA factors<>+4(SB)/4, $1.847759065
DATA factors<>+8(SB)/4, $2.613125930
DATA factors<>+12(SB)/4, $1.082392200
DATA factors<>+16(SB)/4, $128.5
GLOBL factors<>(SB), RODATA|NOPTR, $20

#define LOAD_COLUMN(index, register) \
	VPMOVSXWD (16*index)(SI), register; \
	VCVTDQ2PS register, register; \
	VMULPS    (32*index)(DX), register, register

// TRANSFORM is transformVector on Y0 to Y7, with the factors in Y12 to Y15.
#define TRANSFORM \
	VADDPS Y4, Y0, Y8;    /* sum04 */ \
	VSUBPS Y4, Y0, Y0;    /* difference04 */ \
	VADDPS Y6, Y2, Y4;    /* sum26 */ \
	VSUBPS Y6, Y2, Y2; \
	VMULPS Y12, Y2, Y2; \
	VSUBPS Y4, Y2, Y2;    /* rotated26 */ \
	VADDPS Y2, Y0, Y9;    /* even1 */ \
	VSUBPS Y2, Y0, Y10;   /* even2 */ \
	VSUBPS Y4, Y8, Y11;   /* even3 */ \
	VADDPS Y4, Y8, Y8;    /* even0 */ \
	VADDPS Y3, Y5, Y0;    /* sum53 */ \
	VSUBPS Y3, Y5, Y6;    /* difference53 */ \
	VADDPS Y7, Y1, Y5;    /* sum17 */ \
	VSUBPS Y7, Y1, Y4;    /* difference17 */ \
	VADDPS Y4, Y6, Y2; \
	VMULPS Y13, Y2, Y2;   /* shared */ \
	VADDPS Y0, Y5, Y7;    /* odd0 */ \
	VMULPS Y14, Y6, Y6; \
	VSUBPS Y6, Y2, Y6; \
	VSUBPS Y7, Y6, Y6;    /* odd1 */ \
	VSUBPS Y0, Y5, Y5; \
	VMULPS Y12, Y5, Y5; \
	VSUBPS Y6, Y5, Y5;    /* odd2 */ \
	VMULPS Y15, Y4, Y4; \
	VSUBPS Y4, Y2, Y4; \
	VSUBPS Y5, Y4, Y4;    /* odd3 */ \
	VADDPS Y7, Y8, Y0; \
	VSUBPS Y7, Y8, Y7; \
	VADDPS Y6, Y9, Y1; \
	VSUBPS Y6, Y9, Y6; \
	VADDPS Y5, Y10, Y2; \
	VSUBPS Y5, Y10, Y5; \
	VADDPS Y4, Y11, Y3; \
	VSUBPS Y4, Y11, Y4

// TRANSPOSE_HALVES transposes the 4 × 4 matrix in each half of four registers.
#define TRANSPOSE_HALVES(a, b, c, d) \
	VUNPCKLPS b, a, Y8; \
	VUNPCKHPS b, a, Y9; \
	VUNPCKLPS d, c, Y10; \
	VUNPCKHPS d, c, Y11; \
	VUNPCKLPD Y10, Y8, a; \
	VUNPCKHPD Y10, Y8, b; \
	VUNPCKLPD Y11, Y9, c; \
	VUNPCKHPD Y11, Y9, d

// SWAP_HALVES exchanges the high half of a with the low half of b.
#define SWAP_HALVES(a, b) \
	VPERM2F128 $0x20, b, a, Y8; \
	VPERM2F128 $0x31, b, a, b; \
	VMOVAPS    Y8, a

// STORE_ROWS rounds two rows by the offset in Y12, clamps and stores them, and advances DI.
#define STORE_ROWS(a, b) \
	VADDPS       Y12, a, a; \
	VADDPS       Y12, b, b; \
	VCVTTPS2DQ   a, a; \
	VCVTTPS2DQ   b, b; \
	VPACKSSDW    b, a, Y8; \
	VEXTRACTI128 $1, Y8, X9; \
	VPACKUSWB    X9, X8, X8; \
	VPSHUFD      $0xd8, X8, X8; \
	VMOVQ        X8, (DI); \
	VMOVHPS      X8, (DI)(CX*1); \
	LEAQ         (DI)(CX*2), DI

// func transformBlockAVX2(samples *byte, stride int, coefficients *block, scales *[64]float32)
TEXT ·transformBlockAVX2(SB), NOSPLIT, $0-32
	MOVQ samples+0(FP), DI
	MOVQ stride+8(FP), CX
	MOVQ coefficients+16(FP), SI
	MOVQ scales+24(FP), DX
	VBROADCASTSS factors<>+0(SB), Y12
	VBROADCASTSS factors<>+4(SB), Y13
	VBROADCASTSS factors<>+8(SB), Y14
	VBROADCASTSS factors<>+12(SB), Y15
	LOAD_COLUMN(0, Y0)
	LOAD_COLUMN(1, Y1)
	LOAD_COLUMN(2, Y2)
	LOAD_COLUMN(3, Y3)
	LOAD_COLUMN(4, Y4)
	LOAD_COLUMN(5, Y5)
	LOAD_COLUMN(6, Y6)
	LOAD_COLUMN(7, Y7)
	VPXOR   Y8, Y8, Y8
	VMOVDQU Y8, (SI)
	VMOVDQU Y8, 32(SI)
	VMOVDQU Y8, 64(SI)
	VMOVDQU Y8, 96(SI)
	TRANSFORM
	TRANSPOSE_HALVES(Y0, Y1, Y2, Y3)
	TRANSPOSE_HALVES(Y4, Y5, Y6, Y7)
	SWAP_HALVES(Y0, Y4)
	SWAP_HALVES(Y1, Y5)
	SWAP_HALVES(Y2, Y6)
	SWAP_HALVES(Y3, Y7)
	TRANSFORM
	VBROADCASTSS factors<>+16(SB), Y12
	STORE_ROWS(Y0, Y1)
	STORE_ROWS(Y2, Y3)
	STORE_ROWS(Y4, Y5)
	STORE_ROWS(Y6, Y7)
	VZEROUPPER
	RET

// This shuffle transposes 4 × 4 bytes, from planes to pixels.
DATA interleave<>+0(SB)/8, $0x0d0905010c080400
DATA interleave<>+8(SB)/8, $0x0f0b07030e0a0602
GLOBL interleave<>(SB), RODATA|NOPTR, $16

#define BROADCAST(value, register) \
	MOVL         $value, AX; \
	VMOVD        AX, X0; \
	VPBROADCASTD X0, register

// func convertRowAVX2(pixels, lumas, blues, reds *byte, count, chromaShift int)
TEXT ·convertRowAVX2(SB), NOSPLIT, $0-48
	MOVQ pixels+0(FP), DI
	MOVQ lumas+8(FP), SI
	MOVQ blues+16(FP), R8
	MOVQ reds+24(FP), R9
	MOVQ count+32(FP), DX
	MOVQ chromaShift+40(FP), CX
	MOVQ $8, BX
	SHRQ CX, BX // the chroma samples for 8 pixels

	// Y7 has each pixel's index among them.
	MOVQ      $0x0706050403020100, AX
	VMOVQ     AX, X7
	VPMOVZXBD X7, Y7
	VMOVQ     CX, X0
	VPSRLD    X0, Y7, Y7

	VBROADCASTI128 interleave<>(SB), Y8
	BROADCAST(255, Y9)
	BROADCAST(128, Y10)
	BROADCAST(32768, Y11)
	BROADCAST(91881, Y12)
	BROADCAST(22554, Y13)
	BROADCAST(46802, Y14)
	BROADCAST(116130, Y15)

loop:
	VPMOVZXBD (SI), Y0
	VPMOVZXBD (R8), Y1
	VPMOVZXBD (R9), Y2
	VPSLLD    $16, Y0, Y0
	VPADDD    Y11, Y0, Y0
	VPERMD    Y1, Y7, Y1
	VPERMD    Y2, Y7, Y2
	VPSUBD    Y10, Y1, Y1
	VPSUBD    Y10, Y2, Y2
	VPMULLD   Y12, Y2, Y3
	VPADDD    Y0, Y3, Y3
	VPSRAD    $16, Y3, Y3 // red
	VPMULLD   Y13, Y1, Y4
	VPMULLD   Y14, Y2, Y2
	VPSUBD    Y4, Y0, Y4
	VPSUBD    Y2, Y4, Y4
	VPSRAD    $16, Y4, Y4 // green
	VPMULLD   Y15, Y1, Y1
	VPADDD    Y0, Y1, Y1
	VPSRAD    $16, Y1, Y1 // blue
	VPACKSSDW Y4, Y3, Y3
	VPACKSSDW Y9, Y1, Y1
	VPACKUSWB Y1, Y3, Y3
	VPSHUFB   Y8, Y3, Y3
	VMOVDQU   Y3, (DI)
	ADDQ      $32, DI
	ADDQ      $8, SI
	ADDQ      BX, R8
	ADDQ      BX, R9
	SUBQ      $8, DX
	JNZ       loop
	VZEROUPPER
	RET
