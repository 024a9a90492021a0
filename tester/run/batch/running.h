// Makes the runs of a batch. A single run is left to the caller, who may show it as it goes. Many
// are handed to campaign/.
#ifndef TESTER_RUN_BATCH_RUNNING_H_
#define TESTER_RUN_BATCH_RUNNING_H_

#include "tester/run/batch/batch.h"

namespace lockstep::batch {

// For a process of our own that is to make the batch's runs, as vclock::MakeIdsRepeat() describes.
void PrepareProcess(const Batch& batch);

// For a batch that is no campaign. The run is not shrunk yet.
absl::StatusOr<run::Report> RunAlone(const Batch& batch, run::Observers observers);

// Does nothing unless the run has failed and the request wants it shrunk. A signal that stops this
// goes into the report.
void ShrinkIfWanted(const Batch& batch, run::Report& report);

struct CampaignEnd {
  campaign::Results results;
  absl::Status later_error;  // A failure stands, even if this cut the campaign short after it.
};

// `workload` needs only `describe` and `progress`.
absl::StatusOr<CampaignEnd> RunCampaign(const Batch& batch, campaign::Workload workload);

}  // namespace lockstep::batch

#endif  // TESTER_RUN_BATCH_RUNNING_H_
