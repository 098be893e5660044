//! The wordings of every failure but an overflow. They serve for structured codes too.

use super::clue::{Clue, Clues};
use super::overflow;
use super::phrases::phrases;

phrases! {
    words {
        Money = "balance|credit|credits|funds|余额";
        Allowance = "quota|quotas|usage limit*|spend limit|spending limit|spending cap|\
                     spend cap|billing limit|hard limit|credit limit|key limit|plan limit|free tier|\
                     额度|配额|资源包";
        Lacking = "insufficient|not enough|not have enough|n t have enough|out of|no remaining|\
                   no usable|no available|have any|used up|used all|depleted|exhausted your|exhausted all|无可用";
        Spent = "exhausted|depleted|too low|insufficient|not enough|not sufficient|used up|\
                 run out|is empty|negative|不足|用尽|用完|耗尽";
        Passed = "exceed|exceeds|exceeded|exceeding|reached|hit your|超";
        EmptyBalance = "no credits|more credits|positive balance|arrear*|overdue|请充值|欠费";
        Quota = "payment required|billing not active|billing error|billing disabled|\
                 enable billing|requires billing|billing to be enabled|check your plan|\
                 in good standing|trial has expired|trial ended|subscription has expired|\
                 subscription expired|package has expired|plan has expired|balance is 0|\
                 included credits|usage not included|code 402|http 402";
        // A rate limit's message may give the same advice.
        MaybeQuota = "top up|recharge|unpaid|non payment|payment method|billing details|\
                      billing period|billing cycle|extra usage";
        Thinking = "thinking|reasoning|retry";
        Your = "your|the|its|current";
        Budget = "budget";

        Throttled = "rate limit*|rate exceeded|too many requests|throttl*|slow down|\
                     too frequent*|too quickly|too many concurrent|concurrency limit*|\
                     concurrent request*|high concurrency|limit requests|limit burst rate|\
                     request limit|resource has been exhausted|capacity exceeded|\
                     code 429|status 429|http 429|error 429|限流|频率|频繁|并发|速率";
        Exhausted = "resource exhausted|too many tokens";
        Wait = "try again|wait";

        Filtered = "content filter*|content policy|content management policy|content moderation|\
                    safety system|safety filter*|safety reasons|responsible ai policy|\
                    inappropriate content|data inspection failed|prohibited content|\
                    sensitive content|sensitive word*|content exists risk|considered high risk|\
                    usage polic*|usage guidelines|was flagged|moderation blocked|\
                    guardrail intervened|敏感|内容审核|违规";
        Blocked = "blocked";
        Safety = "safety|guardrail*|moderation";

        Credential = "api key|apikey|api token|access token|auth token|bearer token|\
                      authentication token|security token|subscription key|\
                      credential*|authorization|令牌|密钥";
        Bad = "invalid|incorrect|missing|expired|wrong|bad|no|无效";
        IsBad = "invalid|not valid|incorrect|missing|expired|revoked|not found|disabled|\
                 leaked|无效|过期|错误";
        BadCredential = "unauthorized|unauthenticated|not authenticated|not authorized|\
                         authentication error|authentication fail*|permission error|\
                         permission denied|access denied|forbidden error|expired token|\
                         unrecognized client|code 401|http 401|鉴权失败|认证失败|身份验证失败";

        Overloaded = "overload*|service unavailable|temporarily unavailable|high demand|\
                      high load|at capacity|over capacity|server is busy|server busy|currently loading|\
                      loading model|model not ready|no healthy upstream|繁忙|过载|负载";
        ServerFault = "server error|internal error|internal server*|server had an error|\
                       bad gateway|model stream error|内部错误|服务异常";
        TimedOut = "timeout|timed out|time out|deadline exceeded|etimedout|超时";
        Disconnected = "connection error|connection reset|connection refused|connection closed|\
                        connection lost|network error|socket hang up|broken pipe|fetch failed|\
                        connect error|econnreset|econnrefused|enotfound";
        BadRequest = "bad request|invalid argument|invalid param*|invalid value|validation*|\
                      request too large|payload too large|unprocessable";
        // Too common in prose to mean anything but in a code.
        ServerCode = "internal|unavailable|api error";
    }
    derived { NotQuota }
    instead {
        Thinking, 1, Budget => NotQuota;
    }
    rules {
        Lacking, 16, Money => EmptyBalance;
        Money, 20, Spent => EmptyBalance;
        Lacking, 16, Allowance => Quota;
        Passed, 1, Your => Passed;
        Passed, 1, Allowance => Quota;
        Allowance, 12, Spent => Quota;
        Allowance, 10, Passed => Quota;
        Passed, 28, Allowance => MaybeQuota;
        Allowance, 32, Spent => MaybeQuota;
        Allowance, 32, Passed => MaybeQuota;
        Lacking, 8, Budget => Quota;
        Budget, 10, Spent => Quota;
        Budget, 10, Passed => Quota;
        Passed, 1, Budget => Quota;
        Exhausted, 12, Wait => Throttled;
        Blocked, 24, Safety => Filtered;
        Bad, 10, Credential => BadCredential;
        Credential, 28, IsBad => BadCredential;
    }
}

/// Where a text stood in the error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Code,
    Message,
}

pub(super) fn clues(text: &str, field: Field) -> Clues {
    let found = PHRASES.find(text);
    let has = |term: Term| found & term.bit() != 0;
    let server_code = field == Field::Code && has(Term::ServerCode);
    let quota = has(Term::Quota) || (has(Term::MaybeQuota) && !has(Term::Throttled));
    overflow::clues(text)
        .with(Clue::EmptyBalance, has(Term::EmptyBalance))
        .with(Clue::Quota, quota)
        .with(Clue::Throttled, has(Term::Throttled))
        .with(Clue::Filtered, has(Term::Filtered))
        .with(Clue::BadCredential, has(Term::BadCredential))
        .with(Clue::Overloaded, has(Term::Overloaded))
        .with(Clue::ServerFault, has(Term::ServerFault) || server_code)
        .with(Clue::TimedOut, has(Term::TimedOut))
        .with(Clue::Disconnected, has(Term::Disconnected))
        .with(Clue::BadRequest, has(Term::BadRequest))
}
