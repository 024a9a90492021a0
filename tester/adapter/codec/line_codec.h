// Another name for the codec.
#ifndef TESTER_ADAPTER_CODEC_LINE_CODEC_H_
#define TESTER_ADAPTER_CODEC_LINE_CODEC_H_

#include "tester/adapter/codec/codec.h"

namespace lockstep::adapter {

using LineCodec = Codec;

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_CODEC_LINE_CODEC_H_
