// Another name for the codec.
#ifndef TESTER_ADAPTER_LINE_CODEC_H_
#define TESTER_ADAPTER_LINE_CODEC_H_

#include "tester/adapter/codec.h"

namespace lockstep::adapter {

using LineCodec = Codec;

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LINE_CODEC_H_
