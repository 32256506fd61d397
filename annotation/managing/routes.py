"""Every operation, by the path under a campaign at which its page and its API route both stand."""

from annotation.managing import campaign_operations as campaign
from annotation.managing import member_operations as members
from annotation.managing import people_operations as people
from annotation.managing import scorer_operations as scorers
from annotation.managing import set_up_operations as set_up
from annotation.managing.criteria_operations import ChangeCriteria
from annotation.managing.goal_operations import GoOn, SetGoal
from annotation.managing.operation import Operation

OPERATIONS: dict[str, tuple[str, type[Operation]]] = {
    "move-campaign": ("stage", campaign.Move),
    "settings": ("settings", set_up.Settings),
    "criteria": ("criteria", ChangeCriteria),
    "system": ("systems/<int:system_id>", set_up.SystemSettings),
    "remove-system": ("systems/<int:system_id>/remove", set_up.RemoveSystem),
    "main-comparison": ("main-comparison", set_up.MainComparison),
    "goal": ("goal", SetGoal),
    "go-on": ("goal/go-on", GoOn),
    "add": ("additions", campaign.Add),
    "accept": ("additions/accept", campaign.Accept),
    "discard": ("additions/discard", campaign.Discard),
    "top-ups": ("top-ups", campaign.TopUps),
    "practice": ("practice", set_up.Practice),
    "checks": ("checks", set_up.Checks),
    "cancel-fill": ("fills/<int:fill_id>/cancel", campaign.CancelFill),
    "retry-fill": ("fills/<int:fill_id>/retry", campaign.RetryFill),
    "upload-scores": ("scores", scorers.UploadScores),
    "ask-judge": ("judges", scorers.AskJudge),
    "remove-scorer": ("scorers/<int:scorer_id>/remove", scorers.RemoveScorer),
    "cancel-judge": ("scorers/<int:scorer_id>/cancel", scorers.CancelJudge),
    "retry-judge": ("scorers/<int:scorer_id>/retry", scorers.RetryJudge),
    "delete-campaign": ("delete", campaign.Delete),
    "invite": ("invitations", people.Invite),
    "renew-link": ("labelers/<slug:name>/renew", people.Renew),
    "revoke-link": ("labelers/<slug:name>/revoke", people.Revoke),
    "exclude": ("labelers/<slug:name>/exclude", people.Exclude),
    "readmit": ("labelers/<slug:name>/readmit", people.Readmit),
    "crowd-terms": ("crowd", people.CrowdTerms),
    "enrol": ("members", members.Enrol),
    "password-link": ("members/link", members.NewPasswordLink),
    "dismiss": ("members/remove", members.Dismiss),
}
