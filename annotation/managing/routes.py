"""Every operation, by the path under a campaign at which its page and its API route both stand."""

from annotation.managing import campaign_operations as campaign
from annotation.managing import people_operations as people
from annotation.managing.operation import Operation

OPERATIONS: dict[str, tuple[str, type[Operation]]] = {
    "move-campaign": ("stage", campaign.Move),
    "settings": ("settings", campaign.Settings),
    "system": ("systems/<int:system_id>", campaign.SystemSettings),
    "remove-system": ("systems/<int:system_id>/remove", campaign.RemoveSystem),
    "main-comparison": ("main-comparison", campaign.MainComparison),
    "add": ("additions", campaign.Add),
    "accept": ("additions/accept", campaign.Accept),
    "practice": ("practice", campaign.Practice),
    "checks": ("checks", campaign.Checks),
    "cancel-fill": ("fills/<int:fill_id>/cancel", campaign.CancelFill),
    "retry-fill": ("fills/<int:fill_id>/retry", campaign.RetryFill),
    "delete-campaign": ("delete", campaign.Delete),
    "invite": ("invitations", people.Invite),
    "renew-link": ("labelers/<slug:name>/renew", people.Renew),
    "revoke-link": ("labelers/<slug:name>/revoke", people.Revoke),
    "exclude": ("labelers/<slug:name>/exclude", people.Exclude),
    "readmit": ("labelers/<slug:name>/readmit", people.Readmit),
    "crowd-terms": ("crowd", people.CrowdTerms),
    "enrol": ("members", people.Enrol),
    "dismiss": ("members/remove", people.Dismiss),
}
