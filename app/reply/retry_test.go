package reply

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/chatkeep/chatkeep/app/model"
)

func TestFaultsWithoutProgressBackOffAndEndTheTask(t *testing.T) {
	policy, busy := newRetryPolicy(time.Minute), &model.Error{Fault: model.Busy, Message: "Overloaded."}
	var last time.Duration
	for try := 1; try < maxFaults; try++ {
		pause, err := policy.after(busy, false)
		if err != nil || pause <= last {
			t.Fatalf("try %d: a pause of %s after one of %s, %v", try, pause, last, err)
		}
		last = pause
	}
	_, err := policy.after(busy, false)
	wantError(t, err, "Overloaded (tried 5 times)")
}

func TestProgressResetsTheFaultsButNotForEver(t *testing.T) {
	policy, broken := newRetryPolicy(time.Minute), &model.Error{Fault: model.Broken, Message: "Cut."}
	for resume := range maxResumes {
		pause, err := policy.after(broken, false)
		if err != nil || pause > time.Second {
			t.Fatalf("a first fault before resume %d: %s, %v", resume, pause, err)
		}
		pause, err = policy.after(broken, true)
		if err != nil || pause != resumePause {
			t.Fatalf("resume %d: %s, %v", resume, pause, err)
		}
	}
	_, err := policy.after(broken, true)
	wantError(t, err, "Cut (the reply broke off 51 times)")
}

func TestRetryAfterIsObeyedUpToALimit(t *testing.T) {
	policy := newRetryPolicy(time.Minute)
	pause, err := policy.after(&model.Error{Fault: model.Busy, RetryAfter: maxRetryAfter}, false)
	if pause != maxRetryAfter || err != nil {
		t.Errorf("%s, %v", pause, err)
	}
	_, err = policy.after(&model.Error{Fault: model.Busy, Message: "Quota", RetryAfter: time.Hour}, false)
	wantError(t, err, "Quota (the provider asks to wait 1h0m0s)")
}

func TestAnUnreachableModelIsTriedUntilATimeoutThatAnAnswerResets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		policy, down := newRetryPolicy(time.Minute), &model.Error{Fault: model.Unreachable, Message: "Down."}
		_, _ = policy.after(down, false)
		time.Sleep(50 * time.Second)
		_, _ = policy.after(&model.Error{Fault: model.Busy}, false)

		start := time.Now()
		pause, err := policy.after(down, false)
		for err == nil {
			time.Sleep(pause)
			pause, err = policy.after(down, false)
		}
		wantError(t, err, "Down (unreachable for 1m0s)")
		if took := time.Since(start); took != time.Minute {
			t.Errorf("gave up after %s", took)
		}
	})
}

func TestARateLimitIsWaitedOutButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		policy, limited := newRetryPolicy(time.Minute), &model.Error{Fault: model.Busy, RateLimited: true}
		start, tries := time.Now(), 0
		for pause, err := policy.after(limited, false); err == nil; pause, err = policy.after(limited, false) {
			time.Sleep(pause)
			tries++
		}
		if took := time.Since(start); took < 2*time.Minute || took > 3*time.Minute || tries > 20 {
			t.Errorf("gave up after %s and %d tries", took, tries)
		}
	})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("error %v, want %q", err, want)
	}
}

func TestTheWaitForAWorkerIsNotTheModelsFault(t *testing.T) {
	policy := newRetryPolicy(time.Minute)
	policy.unreachableSince = time.Now().Add(-time.Hour)
	policy.leaveOut(time.Hour)
	if _, err := policy.after(&model.Error{Fault: model.Unreachable}, false); err != nil {
		t.Error(err)
	}
	for range 2 * maxFaults {
		if _, err := policy.after(&model.Error{Fault: model.Unsent}, false); err != nil {
			t.Error(err)
		}
	}
}
