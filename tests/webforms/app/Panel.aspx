<%@ Page Language="C#" MasterPageFile="~/Site.master" %>
<script runat="server">
void Show(int page) {
    Grid.CurrentPageIndex = page;
    Grid.DataSource = Register.Listed(Search.Asked);
    Grid.DataBind();
}
void Searched(object sender, EventArgs e) { Show(0); }
void Turn(object sender, DataGridPageChangedEventArgs e) { Show(e.NewPageIndex); }
</script>
<asp:Content ContentPlaceHolderID="Main" runat="server">
  <asp:ScriptManager runat="server" />
  <asp:UpdatePanel id="Panel" runat="server">
    <ContentTemplate>
      <register:Search id="Search" runat="server" OnSearched="Searched" />
      <asp:DataGrid id="Grid" runat="server" AllowPaging="true" OnPageIndexChanged="Turn">
        <PagerStyle Mode="NumericPages" PageButtonCount="4" />
      </asp:DataGrid>
    </ContentTemplate>
  </asp:UpdatePanel>
</asp:Content>
