#include "commands/deliver.h"

#include <algorithm>

#include "install/locations.h"

namespace ccgs::commands {
namespace {

/// A pack whose manifest is lost counts, so that the loss is reported.
std::vector<bundle::Bundle> installed_among(std::vector<bundle::Bundle> packs, const install::ProjectPlan& project) {
  const Strings unlisted = install::unlisted_packs(project.project, project.before);
  std::erase_if(packs, [&](const bundle::Bundle& pack) {
    const auto known = project.before.packs.find(pack.descriptor.pack);
    return known == project.before.packs.end() ? !has_item(unlisted, pack.descriptor.pack)
                                               : known->second.layout != name_of(pack.descriptor.layout);
  });
  return packs;
}

Delivered export_packs(const install::Delivery& delivery, const DeliveryRequest& request, Diagnostics& diagnostics) {
  std::vector<install::ProjectChange> changes;
  for (install::ProjectChange& change : install::open_projects(delivery.projects, !request.dry_run, diagnostics)) {
    if (const auto due = request.if_installed ? installed_among(delivery.packs, change.result()) : delivery.packs;
        !due.empty()) {
      install::check_update(change.result(), due, request.trust, diagnostics);
      change.plan(due, {}, request.policy);
      changes.push_back(std::move(change));
    }
  }
  Delivered result;
  for (const bundle::Bundle& pack : delivery.packs) {
    install::review_update(result.updates, changes, pack);
  }
  result.projects = install::finish_projects(changes, !request.dry_run, diagnostics);
  result.changed = result.projects.changes_anything();
  return result;
}

void remember_locations(const install::Delivery& delivery, const install::ProjectPlans& projects) {
  for (const install::ProjectPlan& project : std::span(projects.all).first(projects.committed)) {
    for (const bundle::Bundle& pack : delivery.packs) {
      if (project.plan.manifest.packs.contains(pack.name())) {
        install::remember_locations(project.project, pack.name(), pack.lock);
      }
    }
  }
}

Delivered deliver_each(const std::vector<install::Delivery>& deliveries, const DeliveryRequest& request,
                       Diagnostics& diagnostics) {
  Delivered all;
  for (auto delivery = deliveries.begin();
       delivery != deliveries.end() && (request.dry_run || !diagnostics.has_errors()); ++delivery) {
    diagnostics.attempt([&] {
      Delivered one =
          (delivery->layout == bundle::Layout::loose ? export_packs : install_packs)(*delivery, request, diagnostics);
      remember_locations(*delivery, one.projects);
      if (delivery->seen && !request.dry_run && !diagnostics.has_errors()) {
        delivery->seen->remember();
      }
      std::ranges::move(one.plugins, std::back_inserter(all.plugins));
      std::ranges::move(one.commands, std::back_inserter(all.commands));
      std::ranges::move(one.projects.all, std::back_inserter(all.projects.all));
      std::ranges::for_each(one.updates,
                            [&](install::Update& update) { install::add_update(all.updates, std::move(update)); });
      all.projects.committed += one.projects.committed;
      all.changed |= one.changed;
    });
  }
  return all;
}

}  // namespace

Delivered deliver(const std::vector<install::Delivery>& deliveries, const DeliveryRequest& request,
                  Diagnostics& diagnostics) {
  if (deliveries.size() > 1 && !request.dry_run) {
    DeliveryRequest rehearsal = request;
    rehearsal.dry_run = true;
    Diagnostics found;
    Delivered planned = deliver_each(deliveries, rehearsal, found);
    // Only a run that writes can finish one that was interrupted.
    if (found.has_errors() && !found.has("unfinished")) {
      diagnostics.append(found);
      return planned;
    }
  }
  return deliver_each(deliveries, request, diagnostics);
}

}  // namespace ccgs::commands
