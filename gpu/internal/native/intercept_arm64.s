#include "go_asm.h"
#include "textflag.h"

// The frame starts with the caller's frame pointer and the return address.
#define ARGS 16
#define INDEX 64
#define FRAME 80

// R9 is the function's index in interceptedFunctions.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME, $0
	STP.W (R29, R30), -FRAME(RSP)
	MOVD  RSP, R29
	STP   (R0, R1), (ARGS+0)(RSP)
	STP   (R2, R3), (ARGS+16)(RSP)
	STP   (R4, R5), (ARGS+32)(RSP)
	MOVD  R9, INDEX(RSP)
	MOVD  $·interception(SB), R10
	MOVD  trampolineState_failedDevices(R10), R11
	MOVW  $const_vkNotCalled, R1
	CBNZ  R11, callGo
	MOVD  (ARGS+8)(RSP), R1
	ADD   R9<<3, R10
	MOVD  trampolineState_real(R10), R16
	CALL  (R16)
	TBZ   $31, R0, done
	MOVW  R0, R1

callGo:
	MOVD INDEX(RSP), R0
	ADD  $ARGS, RSP, R2
	MOVD $·interception(SB), R10
	MOVD trampolineState_callback(R10), R16
	CALL (R16)

done:
	LDP.P FRAME(RSP), (R29, R30)
	RET

#define ENTER(index) MOVD $index, R9
#include "intercept_entries.h"
